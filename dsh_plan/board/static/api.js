// The token stays in the address's fragment, which a browser sends to no server.
const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";

export async function call(method, path, body) {
  let response, answer;
  try {
    const headers = { Authorization: `Bearer ${encodeURIComponent(token)}`, "Content-Type": "application/json" };
    response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Error(
      response
        ? "The board met a fault. Its terminal says more."
        : "The board does not answer. Run `dsh-plan board` again, and open the address that it prints.",
    );
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { parts: answer.parts });
  return answer;
}

export const get = (path, query = {}) => call("GET", `${path}?${new URLSearchParams(query)}`);

// For a view that may ask again before it is answered: an overtaken call gives null, and never fails.
export function latestOnly() {
  let last;
  return async (path, query) => {
    const own = (last = get(path, query));
    await own.catch(() => {});
    return own === last ? own : null;
  };
}
