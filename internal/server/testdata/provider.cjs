// Runs npm's oidc-provider on loopback, with its own sign-in pages, and prints its issuer.
// The file named first is read at each request: it holds the people's claims and any fault to make.

const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");

const [settingsFile, callback] = process.argv.slice(2);
const settings = () => JSON.parse(readFileSync(settingsFile, "utf8"));

const server = createServer().listen(0, "127.0.0.1", async () => {
  const { default: Provider } = await import(require.resolve("oidc-provider"));
  // Another site than 127.0.0.1, so that the browser treats cookies as it would with a real provider.
  const issuer = `http://localhost:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "gate", client_secret: "a secret for tests", redirect_uris: [callback] }],
    pkce: { required: () => true },
    claims: { openid: ["sub"], profile: ["name"], email: ["email"], groups: ["groups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...settings().people[sub] }) }),
  });

  provider.use(async (ctx, next) => {
    const { skewMs = 0, forge } = ctx.path === "/token" ? settings() : {};
    const now = Date.now;
    Date.now = () => now() + skewMs;
    await next().finally(() => (Date.now = now));
    // Its pages would fetch a font, and draw hints in the console, which the tests take for faults of the app's.
    if (typeof ctx.body === "string") {
      ctx.body = ctx.body.replace(/@import url\(.*?\);|autofocus(="on")?/g, "").replaceAll("<input ", '<input autocomplete="off" ');
    }
    if (forge && ctx.body.id_token) {
      const [header, payload, signature] = ctx.body.id_token.split(".");
      const claims = { ...JSON.parse(Buffer.from(payload, "base64url")), name: "Forged", groups: ["gate-admin"] };
      ctx.body.id_token = [header, Buffer.from(JSON.stringify(claims)).toString("base64url"), signature].join(".");
    }
  });
  server.on("request", provider.callback());
  console.log(`issuer ${issuer}`);
});
