// Signs an approval request with the browser's wallet (EIP-1193). The server says what is still missing,
// so signing can be broken off at any step and taken up again.

const POLL_MS = 1000;
const PATIENCE_MS = 180_000;

let isSigning = false;

const phrase = (id) => document.getElementById(id).content.textContent.trim();
const wallet = (method, ...params) => window.ethereum.request({ method, params });

function toast(template, text) {
  const node = document.getElementById(template).content.firstElementChild.cloneNode(true);
  node.textContent = text;
  document.getElementById("toasts").append(node);
}

async function post(url, fields = {}) {
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const reply = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) });
  if (reply.headers.get("Content-Type") === "application/json") return reply.json();
  const refusal = reply.headers.has("HX-Retarget") && new DOMParser().parseFromString(await reply.text(), "text/html");
  throw new Error(refusal ? refusal.body.textContent.trim() : phrase("no-answer"));
}

async function connect(address, chainId) {
  if (!window.ethereum) throw new Error(phrase("no-wallet"));
  const accounts = await wallet("eth_requestAccounts");
  if (!accounts.some((account) => account.toLowerCase() === address.toLowerCase())) {
    throw new Error(`${phrase("wrong-account")} ${address}`);
  }
  if ((await wallet("eth_chainId")) !== chainId) await wallet("wallet_switchEthereumChain", { chainId });
}

async function transactionFor({ transaction, permit, grant }, urls) {
  if (transaction) return transaction;
  const signature = await wallet("eth_signTypedData_v4", permit.message.owner, JSON.stringify(permit));
  return post(urls.permit, { grant, deadline: permit.message.deadline, signature });
}

async function stepAfter(sent, urls) {
  for (const started = Date.now(); Date.now() - started < PATIENCE_MS; ) {
    const step = await post(urls.next);
    if (step.grant !== sent.grant) return step;
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
  throw new Error(phrase("not-mined"));
}

async function signAll({ address, chain, ...urls }) {
  await connect(address, chain);
  for (let step = await post(urls.next); !step.done; step = await stepAfter(step, urls)) {
    toast("notice", step.text);
    await wallet("eth_sendTransaction", { ...(await transactionFor(step, urls)), chainId: chain });
  }
  toast("notice", phrase("all-signed"));
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-permit]");
  if (!button || isSigning) return;
  isSigning = true;
  try {
    await signAll({ ...button.dataset });
  } catch (error) {
    toast("refusal", error.message);
  } finally {
    isSigning = false;
  }
});
