// In a page, what symnet prints stands in the place of this module.

/** @type {Page} */
export const page = Reflect.get(globalThis, "page");

/** @type {Arithmetic} */
export const arithmetic = Reflect.get(globalThis, "arithmetic");
