import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { publishPost } from "../masks/shop/publish-post.ts";

export default serve({ name: "blog", masks: [publishPost], state: conversations() });
