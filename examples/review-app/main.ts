import { startApp } from "./app.ts";

const { APP_TOKEN } = process.env;
if (!APP_TOKEN) throw new Error("Set APP_TOKEN to the token that logs in.");
await startApp(APP_TOKEN, 8790, "https://help.invalid/");
console.log("The review app is at http://127.0.0.1:8790");
