// Sends each chosen file as it is, and shows the first line of what the server says.
const uploadForm = /** @type {HTMLFormElement} */ (document.getElementById("upload"));

uploadForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  for (const file of uploadForm.querySelector("input")?.files ?? []) {
    const result = document.createElement("p");
    document.getElementById("results")?.append(result);
    result.textContent = `${file.name}…`;
    try {
      const response = await fetch(`/documents/${encodeURIComponent(file.name)}`, { method: "PUT", body: file });
      result.textContent = (await response.text()).split("\n")[0];
      result.className = response.ok ? "" : "why";
    } catch {
      result.textContent = `${file.name} was not sent: it is too large, or the server cannot be reached.`;
      result.className = "why";
    }
  }
  uploadForm.reset();
});
