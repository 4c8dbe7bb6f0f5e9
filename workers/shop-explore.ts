import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { exploreShop } from "../masks/shop/explore.ts";

export default serve({ name: "shop-explore", masks: exploreShop, state: conversations() });
