/** The text of images.js, which workers run. meshkiln defines this as it joins these modules. */
export const IMAGES_TEXT: string;
