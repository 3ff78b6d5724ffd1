// oidc-provider on loopback. Arguments: the folder it is installed in, and the port.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, port] = process.argv.slice(2);
const entry = createRequire(`${folder}/`).resolve("oidc-provider");
const { Provider } = await import(pathToFileURL(entry));

const native = {
  application_type: "native",
  grant_types: ["authorization_code", "refresh_token"],
  redirect_uris: ["http://127.0.0.1", "http://localhost"],
};
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    { ...native, client_id: "public", token_endpoint_auth_method: "none" },
    {
      ...native,
      client_id: "with-secret",
      client_secret: "client-secret",
      token_endpoint_auth_method: "client_secret_post",
    },
    { client_id: "servers", client_secret: "servers", grant_types: [], response_types: [] },
  ],
  scopes: ["openid", "offline_access", "mail", "calendar", "contacts"],
  claims: { email: ["email"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub }) }),
  features: {
    devInteractions: { enabled: false },
    introspection: { enabled: true, allowedPolicy: () => true },
    revocation: { enabled: true },
  },
  pkce: { required: () => true },
  // Each refresh token works once, and using it again ends the grant.
  rotateRefreshToken: true,
  // Tokens longer than an entry of Windows' keyring.
  formats: { bitsOfOpaqueRandomness: 4200 },
});

provider.use(async (ctx, next) => {
  if (ctx.path.startsWith("/interaction/")) {
    // The sign-in page. Its query says who the user is, and what they refuse.
    const { params } = await provider.interactionDetails(ctx.req, ctx.res);
    let result = { error: "access_denied" };
    if (ctx.query.refuse !== "all") {
      const grant = new provider.Grant({ accountId: ctx.query.user, clientId: params.client_id });
      grant.addOIDCScope(params.scope);
      if (ctx.query.refuse) grant.rejectOIDCScope(ctx.query.refuse);
      result = { login: { accountId: ctx.query.user }, consent: { grantId: await grant.save() } };
    }
    return ctx.redirect(await provider.interactionResult(ctx.req, ctx.res, result));
  }
  if (ctx.path === "/expire") {
    await (await provider.AccessToken.find(issued.at(-1).access_token))?.destroy();
    ctx.status = 204;
    return;
  }
  if (ctx.path === "/issued") {
    ctx.body = issued;
    return;
  }
  await next();
  if (ctx.path === "/token" && ctx.body?.access_token) issued.push(ctx.body);
});

const issued = [];
provider.listen(Number(port), "127.0.0.1", () => console.log("ready"));
