// Puts the program in the launcher's place, so that a hook does not wait for Node to start.
const fs = require("node:fs");
const path = require("node:path");

// Windows' shims, and other package managers', may hand the file to Node whatever it holds.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const launcher = path.join(__dirname, "wikic");
  try {
    fs.linkSync(require("./binary.cjs")(), `${launcher}.new`);
    fs.renameSync(`${launcher}.new`, launcher);
    // A rename between two links to one file, as on a second run, leaves both.
    fs.rmSync(`${launcher}.new`, { force: true });
  } catch (error) {
    console.warn(`wikic will start through Node: ${error.message}`);
  }
}
