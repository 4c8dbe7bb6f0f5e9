// bin/build-workbench.js writes app.js from ../app.
export const SCRIPT: string;
export const STYLE: string;
