// Telling a field that reformats its text, as a mask does, from one that loses or adds characters.

const essence = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The numbers that a text may mean, since a point and a comma each serve for decimals and for thousands. */
function numbersMeant(text) {
  const amount = /^(-?)(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})?\s?(-?)([\d.,'’\s]*\d[.,]?)\s?[\p{L}\p{Sc}%°²³/]{0,6}$/u;
  const [, sign, innerSign, digits] = amount.exec(text.trim().replace("\u2212", "-")) ?? [];
  if (!digits) return [];
  return [[".", ","], [",", "."]].flatMap(([point, group]) => {
    const [whole, fraction = "", ...more] = digits.split(point);
    const grouped = new RegExp(`^(\\d*|\\d{1,3}([${group}'’\\s]\\d{2,3})*[${group}'’\\s]\\d{3})$`);
    if (more.length || !grouped.test(whole) || /\D/.test(fraction)) return [];
    // As text, because a card's number is too long for a float.
    return `${sign || innerSign}${BigInt(whole.replace(/\D/g, ""))}.${fraction.replace(/0+$/, "")}`;
  });
}

/** Whether two dates or times differ only by zeros at the start of their parts. */
function isPadded(text, value) {
  const parts = (date) => (date.toLowerCase().match(/\d+|\p{L}+/gu) ?? []).map((part) => part.replace(/^0(?=\d$)/, ""));
  return /\d[-/.:]\d/.test(text) && parts(text).join() === parts(value).join();
}

/** Whether a field of one line that holds `value` has all of `text`, and nothing else but its own formatting. */
function isReformatted(text, value) {
  const [bullets, clear] = [value.match(/[•●*]/g)?.length, essence(value)];
  if (bullets && !/[•●*]/.test(text)) {
    return bullets + clear.length === essence(text).length && essence(text).endsWith(clear);
  }
  const [asked, held] = [numbersMeant(text), numbersMeant(value)];
  if (asked.length && held.length && !/\p{L}/u.test(text)) {
    const lostZeros = /^0\d+$/.test(text) && !essence(value).includes(text);
    const lostPoint = /^-?\d+\.\d*[1-9]\d*$/.test(text) && !/[.,]/.test(value);
    return !lostZeros && !lostPoint && asked.some((number) => held.includes(number));
  }
  if (isPadded(text, value)) return true;
  if (/^\+?[\d\s()./:-]+$/.test(text)) {
    const unfilled = /\b(dd|mm|yy|yyyy|hh|ss|aa)\b/gi;
    const [digits, shown] = [essence(text), essence(value.replace(unfilled, ""))];
    const countryCode = /^\+\d/.test(value) && !text.startsWith("+") && digits.length > 6 ? "\\d{0,3}" : "";
    return !!digits && new RegExp(`^${countryCode}${digits}$`).test(shown);
  }
  // Among words, only separators may come and go. They may go altogether only from a code, which has digits.
  const pieces = (some) => some.toLowerCase().split(/[\s\-_/.:]+/).filter(Boolean);
  const isCode = /\d/.test(text) && !/\p{Ll}{5}/u.test(text);
  return pieces(text).join("") === pieces(value).join("") && (isCode || value.trim().length >= text.trim().length);
}
