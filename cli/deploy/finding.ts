export interface Finding {
  /** Whether it stops the deployment. */
  fatal: boolean;
  text: string;
}
