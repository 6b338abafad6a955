// server-everything listens on every interface and has no setting to say otherwise. Loaded before it, this moves it to
// a free port on loopback, and prints the port.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(this.address().port));
};
