/** Only A to Z, since `toLowerCase` turns the Kelvin sign into "k", and so one address into another. */
export function lowerCase(address: string): string {
  return address.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
