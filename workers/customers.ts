import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { listCustomers } from "../masks/shop/list-customers.ts";

export default serve({ name: "customers", masks: [listCustomers], state: conversations() });
