const result = document.querySelector("#result");

async function graphQL(query, variables) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify({ query, variables }) });
  return (await response.json()).data;
}

let pending;
document.querySelector("[name=subject]")?.addEventListener("input", ({ target }) => {
  clearTimeout(pending);
  pending = setTimeout(async () => {
    const { similar } = await graphQL("query Similar($text: String) { similar(text: $text) }", { text: target.value });
    result.textContent = `${similar} similar tickets`;
  }, 200);
});

document.querySelector("#close")?.addEventListener("click", async () => {
  await graphQL("mutation Close($id: ID) { close(id: $id) { id } }", { id: location.pathname.split("/")[2] });
  result.textContent = "Ticket closed";
});

setInterval(() => fetch("/unread"), 400);
console.error(`The chat widget is not set up (${Date.now()})`);
