/** The program, in the package for this platform. */
module.exports = function binary() {
  const name = `wikic-cli-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/wikic${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    throw new Error(
      `the package ${name} is not installed. Install wikic-cli again with its optional dependencies. ` +
        "If there is no package for this system, as with musl, build wikic with Cargo.",
    );
  }
};
