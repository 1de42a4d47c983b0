// A browser adds no key to a navigation, so the server answers with a page that holds only this script.
// It asks again with the key, which localStorage keeps for this port alone. It blocks the parser, so that
// the real page loads as any other does, with its scroll position, anchor and focus.

const key = localStorage.getItem("key");
const request = new XMLHttpRequest();
if (key) {
  request.open("GET", location.href, false);
  request.setRequestHeader("Authorization", `Bearer ${key}`);
  request.send();
}
if (key && request.status !== 401) {
  const isPage = request.getResponseHeader("Content-Type").startsWith("text/html");
  history.replaceState(null, "", request.responseURL + location.hash);
  if (isPage) document.write(request.responseText);
  else addEventListener("DOMContentLoaded", () => (document.body.textContent = request.responseText));
  if (isPage) document.write("<template>"); // it swallows the refusal that follows
}
