import { serve } from "./serve.js";

self.onmessage = ({ data }) => serve(data, (reply, transfer) => self.postMessage(reply, { transfer }));
