// What a box's text means for its picture. The server alone decides what it matches.

const QUOTED = String.raw`"(?:\\.|[^"\\])*"`;
const INPUT = new RegExp(String.raw`^(?:\\.|${QUOTED}|[^/])*`, "s");
const PIECE = new RegExp(String.raw`\\.|${QUOTED}|<<.*?>>|<(?:\\.|[^>\\])*>|\{(?:\\.|[^}\\])*\}|.`, "gs");
const MARKS = [
  [/^\$\|\w+[()]$/, "capture"],
  [/^\$\w+[()]$/, "variable"],
  [/^\$(!?\[|\]|\*)$/, "context"],
  [/^\$[<>]$/, "morphology"],
];

// `lines` are the alternatives. A comment starts with a slash.
export function parts(text) {
  const mark = MARKS.find(([pattern]) => pattern.test(text));
  if (mark) return { kind: `mark ${mark[1]}`, lines: [text], output: "" };
  if (text.startsWith("/")) return { kind: "comment", lines: text.split("+"), output: "" };
  const input = text.match(INPUT)[0];
  const lines = [""];
  for (const piece of input.match(PIECE) ?? []) {
    if (piece === "+") lines.push("");
    else lines[lines.length - 1] += piece;
  }
  return { kind: input === "<E>" ? "empty" : "plain", lines, output: text.slice(input.length + 1) };
}

export function joined(lines, output) {
  const input = lines.filter((line) => line.trim()).join("+");
  return output ? `${input || "<E>"}/${output}` : input;
}

export const calledBy = (line) => (line.startsWith(":") ? line.slice(1).replace(/\\(.)/g, "$1") : null);
