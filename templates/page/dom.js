// Making and changing elements. Only what symnet printed is ever set as markup.

/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function menuById(id) {
  return /** @type {HTMLSelectElement} */ (document.getElementById(id));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = withAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @param {Markup} markup one or more <math>, or what goes inside one
 * @param {Attributes} attributes
 */
export function formula(markup, attributes = {}) {
  const element = html("span", attributes);
  element.innerHTML = markup.startsWith("<math") ? markup : `<math>${markup}</math>`;
  return element;
}

/** @param {Markup} markup words with formulas among them */
export function paragraph(markup) {
  const element = html("p");
  element.innerHTML = markup;
  return element;
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  const node = element.firstChild;
  if (!node) element.append(text);
  else if (node.nodeValue !== text) node.nodeValue = text; // far cheaper to lay out than a new node
}

/**
 * @param {HTMLSelectElement} menu
 * @param {[value: string | number, label: string][]} options
 * @param {string | number} chosen
 */
export function fillMenu(menu, options, chosen) {
  menu.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
  menu.value = String(chosen);
}

/** @param {string} text empty to take the message away */
export function tell(text) {
  byId("message").hidden = !text;
  byId("message-text").textContent = text;
}

/**
 * Scrolls the pane, and not the page around it.
 * @param {HTMLElement} pane
 * @param {Element} element
 */
export function reveal(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  }
}
