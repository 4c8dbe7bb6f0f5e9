import { stockPrice } from "../peer.ts";
import { sdk2Server } from "../sdk2-server.ts";

export default sdk2Server(stockPrice);
