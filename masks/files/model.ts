import { model } from "toolmask/smart";

// Not "egress" only while the provider is one that may read these files.
export const assistant = model({ labels: [] });
