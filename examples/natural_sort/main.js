// The filter natural_sort sorts strings so that web2 comes before web10.

import { fail, registerFilter } from "./playwarden";

/**
 * Puts each number's length in front of it, so that a longer one sorts later.
 * @param {string} text
 */
function sortKey(text) {
  return text.replace(/0*(\d+)/g, (_, digits) => String(digits.length).padStart(9, "0") + digits);
}

registerFilter("natural_sort", ({ value, args }) => {
  if (!Array.isArray(value) || !value.every((item) => typeof item === "string")) {
    fail("the value must be a list of strings");
  }
  const keyed = value.map((text) => ({ text, key: sortKey(text) }));
  keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  if (args.reverse) keyed.reverse();
  return keyed.map(({ text }) => text);
});
