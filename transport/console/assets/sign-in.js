// Trades a token, or the secret in a link's fragment, for the cookie.

import { call, Problem } from "./api.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("#sign-in"));
const problem = /** @type {HTMLElement} */ (form.querySelector(".problem"));

/**
 * @param {string} secret
 * @param {string} refusal
 */
async function signIn(secret, refusal) {
  form.ariaBusy = "true";
  try {
    await call("POST /api/v1/session", undefined, { Authorization: `Bearer ${secret.trim()}` });
    const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
    location.replace(next.origin === location.origin ? next : "/");
  } catch (error) {
    problem.textContent = error instanceof Problem && error.status !== 401 ? error.message : refusal;
    problem.hidden = false;
    form.ariaBusy = null;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(String(new FormData(form).get("token")), "That token is not known, or has been revoked.");
});

async function followLink() {
  const secret = location.hash.slice(1);
  if (!secret) return;
  history.replaceState(null, "", location.pathname + location.search);
  // Anyone can write such a link into a text, and whoever followed it would go on working in the writer's name.
  const me = await call("GET /api/v1/me").catch(() => null);
  if (me && !confirm(`You are signed in as ${me.name}. Sign in as whoever this link is for instead?`)) return location.replace("/");
  signIn(secret, "This link has been used, or has expired. Ask for a new one, or sign in with a token.");
}
addEventListener("hashchange", followLink);
followLink();
