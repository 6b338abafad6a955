// An OpenID provider on loopback with one client. Whoever is typed into its form signs in, with that as their address;
// an address that begins "unverified" is not verified. It prints its issuer, and then waits for the client's redirect URI.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);

const [redirect] = await once(process.stdin, "data");
const provider = new Provider(issuer, {
  clients: [{ client_id: "docket", client_secret: "test-secret", redirect_uris: [String(redirect).trim()] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, name: "Test arrival", email: sub.split(" ")[0], email_verified: !sub.startsWith("unverified") }),
  }),
});
server.on("request", provider.callback());
console.log("ready");
