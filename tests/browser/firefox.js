import { runAllIn } from "./all.js";

await runAllIn("firefox");
