// What symnet prints into a page. A key such as "weight1.2.3" names an array, and an entry counted from 1.

type Values = Record<string, Float64Array>;
type Point = [number, number];
type Interval = [number, number];
type Markup = string; // MathML

interface Kernel {
  value(z: number): number;
  slope?(z: number, value: number): number;
}

type Procedure = (values: Values, activations: (Kernel | null)[]) => void;

/** For each entry of the arrays: the parameter w, its gradient g, the memory m and v, and the point ahead. */
type Entrywise = (arrays: Values, numbers: Record<string, number>) => void;

interface Stepping {
  step: Entrywise;
  ahead?: Entrywise; // if the gradient is not taken at the parameter
}

interface Arithmetic {
  activations: (Kernel | null)[];
  variants: { forward: Procedure; loss?: Procedure; backward?: Procedure; rule?: Procedure }[];
  optimizers: Record<string, Stepping>;
  parts: Procedure;
}

interface Definitions {
  definitions: Markup[];
  slopes: Markup[];
}

interface Activation extends Definitions {
  id: string;
  label: string;
  name: Markup;
  glyph: string;
  saved: string | null;
  variants: Record<string, number>; // as the output's activation, by loss
}

interface Variant {
  forward: (number | null)[]; // places in `lines`; null for dots
  backward: (number | null)[];
  aliases: Markup[];
  update: Markup[];
  symbols: Record<string, Markup>;
  output: string;
}

interface Optimizer {
  label: string;
  settings: Record<string, number>; // its rate is the one that it starts with
  decaysBiases: boolean;
  rule: [left: Markup, right: Markup][];
  remarks: Markup[]; // paragraphs, with formulas in them
}

type Line = [key: string, left: Markup, symbols: Markup, numbers: Markup];

interface Examples {
  inputs: number[][];
  targets: number[][];
}

interface DataSet extends Examples {
  name: string;
  label: string;
  inputNames: string[] | null;
  classNames: string[] | null;
}

interface Unit {
  key: string | null;
  role: string;
  at: Point;
  radius: number;
  label: Markup;
}

interface Wire {
  key: string;
  from: Point;
  to: Point;
  label: Point;
  labelled: boolean;
}

interface Page {
  sizes: number[];
  start: {
    values: Record<string, number[]>;
    activations: number[];
    loss: string;
    optimizer: string;
    data: string;
  };
  groups: { layers: number[]; options: number[] }[];
  activations: Activation[];
  losses: Record<string, { label: string; needsProbabilities: boolean; needsSumOfOne: boolean }>;
  optimizers: Record<string, Optimizer>;
  variants: Variant[];
  lines: Line[];
  book: Definitions & { spellings: Record<string, Markup> };
  diagram: {
    size: Point;
    description: string;
    units: Unit[];
    wires: Wire[];
    texts: { at: Point; label: Markup }[];
  };
  sliders: { inputs: string[]; targets: string[]; parameters: string[] };
  ranges: Interval[];
  dataSets: DataSet[];
  inputNames: string[] | null;
  outputNames: string[] | null;
  classNames: string[] | null;
  fileHead: string;
  series: number;
  decimalComma: boolean;
  words: Record<string, string>;
}

/** All that the address keeps. */
interface Settings {
  values: Values; // the parameters, the input, the target and the rate
  activations: number[];
  loss: string;
  optimizer: string;
  data: string; // the name of a set, "none" or "own"
  points: DataSet; // the student's own
}

interface View {
  rebuild(): void; // after an activation, the loss, the data or what is shown has changed
  refresh(isMoving?: boolean): void; // after any number has, perhaps as one of many frames
}
