// The page's one socket. The server sends every region when it opens, which is how a page catches up.

const SHUT_OUT = 4403;
// The server speaks at least every ten seconds. A phone that changes networks gets no close event.
const SILENCE_MS = 25000;
const LONGEST_WAIT_MS = 5000;

export function connect(path, { onMessage, onLost }) {
  let socket, watchdog;
  let wait = 250;

  function expectWord() {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
  }

  function open() {
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + path);
    socket.onclose = (event) => (event.code === SHUT_OUT ? location.reload() : lose());
    socket.onmessage = (event) => {
      wait = 250;
      expectWord();
      onMessage(JSON.parse(event.data));
    };
    expectWord();
  }

  function lose() {
    if (!socket) return;
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    onLost();
    setTimeout(open, wait);
    wait = Math.min(wait * 2, LONGEST_WAIT_MS);
  }

  addEventListener("offline", lose);
  open();
  return { lookAgain: () => socket?.readyState === WebSocket.OPEN && socket.send("look") };
}
