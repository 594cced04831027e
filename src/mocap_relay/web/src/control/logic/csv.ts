/** CSV for spreadsheets, in which text stays text. */

export type Cell = string | number | null | Date;

/** A spreadsheet would run these, or turn them into a number, a date or a truth value. */
const MISREAD =
  /^(\P{L}|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*\W*\d)/iu;
/** Where the list separator is a semicolon, a spreadsheet starts a cell here, quoted or not. */
const INNER_FORMULA = /([;\t\r\n])(?=[\s"]*[=+@-])/g;

/** The byte-order mark makes Excel read it as UTF-8. */
export function toCsv(rows: Cell[][]): string {
  return `\ufeff${rows.map((row) => `${row.map(field).join(",")}\r\n`).join("")}`;
}

function field(cell: Cell): string {
  if (cell instanceof Date) return cell.toISOString();
  if (typeof cell !== "string") return String(cell ?? "");
  const inert = (MISREAD.test(cell) ? "'" : "") + cell.replace(INNER_FORMULA, "$1'");
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
