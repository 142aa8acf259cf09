/** A bundle's text, made short, and fit to store and to print on a terminal. */
export function clip(text: string, mostChars: number): string {
  const short = text.length > mostChars ? `${text.slice(0, mostChars - 1)}…` : text;
  return short.toWellFormed().replaceAll(/\p{Cc}/gu, ' ');
}
