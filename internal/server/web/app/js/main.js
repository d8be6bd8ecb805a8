// Loads the app. This file imports nothing, so that it can say so when one of the others fails to arrive.

const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));

loading.querySelector("a")?.addEventListener("click", (event) => {
  event.preventDefault();
  location.reload(); // unlike the link, this keeps a sign-in token in the address
});

import("./shell/start.js").catch(() => {
  loading.classList.add("failed");
  loading.querySelector("p")?.replaceChildren("Gate could not be loaded. The server may be out of reach.");
});
