/** A reference from a page or a component, as a path from the app's folder with a leading slash. */
export const resolvePath = (from: string, reference: string) =>
  decodeURI(new URL(reference, `http://app/${from}`).pathname);

/** The address of a picture: as it is if it names a scheme or a host, else in the project. */
export const assetUrl = (from: string, source: string) =>
  /^([a-z][\w+.-]*:|\/\/)/i.test(source) ? source : encodeURI(resolvePath(from, source));
