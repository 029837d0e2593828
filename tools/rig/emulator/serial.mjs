// The USB serial port, offered on a loopback socket. Output is lost while nobody is connected.
import net from 'node:net';

export class Serial {
  constructor(rp2040js) {
    this.rp2040js = rp2040js;
    this.client = null;
    this.stalled = false;
    this.output = [];
  }

  /** Resolves to the TCP port. */
  listen() {
    const server = net.createServer({ noDelay: true }, (client) => {
      this.client = client;
      client.on('error', () => {}); // a client may vanish at any time
      client.on('data', (data) => {
        this.input = Buffer.concat([this.input, data]);
        this.feed();
      });
    });
    return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));
  }

  connect(chip) {
    this.client?.destroySoon(); // USB drops at a reset, as on a board
    this.client = null;
    this.input = Buffer.alloc(0);
    this.wanted = 0;
    this.acknowledge = null;
    const usb = (this.usb = chip.usbCtrl);
    const cdc = (this.cdc = new this.rp2040js.USBCDC(usb));
    cdc.onSerialData = (data) => this.output.push(data);
    // USBCDC answers each read at once, if need be with nothing, which makes a storm of interrupts.
    usb.onEndpointRead = (endpoint, size) => {
      if (endpoint !== cdc.outEndpoint) return;
      this.wanted = size;
      this.feed();
    };
    const ready = usb.indicateBufferReady.bind(usb);
    usb.indicateBufferReady = (endpoint, out) => {
      if (this.stalled && !out && endpoint === cdc.inEndpoint) this.acknowledge = () => ready(endpoint, out);
      else ready(endpoint, out);
    };
  }

  /** Stop taking the board's packets, as a host does whose buffer is full. */
  stall(on) {
    this.stalled = on;
    if (on) return;
    this.acknowledge?.();
    this.acknowledge = null;
  }

  feed() {
    if (!this.wanted || !this.input.length) return;
    const packet = this.input.subarray(0, this.wanted);
    this.input = this.input.subarray(packet.length);
    this.wanted = 0;
    this.usb.endpointReadDone(this.cdc.outEndpoint, packet);
  }

  flush() {
    if (this.stalled || !this.output.length) return;
    if (this.client?.writable) this.client.write(Buffer.concat(this.output));
    this.output = [];
  }
}
