// What a field's name, in snake_case, says of its use.

export const ID = /^(id|uuid|guid|sid|gid|key|number|sha|slug|code|ts|arn|identifier)$/;
export const REFERENCE = /(^|_)(ids?|uuid|guid|sid|key|number|no|ref|reference|handle)$/;
/** What people call a record, best first. */
export const NAMES =
  "login username title subject full_name name display_name filename path label".split(" ");
export const STATE = /^(status|state)$/;
export const KIND = /^((op_|event_)?type|kind|event|action|conclusion|role|category|reason)$/;
export const PROSE = /^(body|content|message|text|description|summary|comment|answer)$/;
export const AMOUNT =
  /^(amount|amount_due|total|price|unit_amount|currency|value|quantity|balance)$/;
export const WHEN = /^(created(_at|_on|_time)?|date_created|date|time|timestamp)$/;
export const KEY_TIME =
  /^(updated|modified|closed|merged|due|start|end|completed|finished|published|expir)/;
export const PEOPLE_AND_TAGS =
  /^(user|author|owner|creator|sender|from|reporter|assignees?|labels|tags)$/;
/** It holds what an answer is about. */
export const PAYLOAD =
  /^(data|items|results?|records|values?|entries|rows|hits|elements|objects|list|series|points|choices|messages|outputs?|content|lines|nodes|edges|response)$/;
export const NOISE = /(^|_)(ur[il]s?|href|etag)$|^(object|livemode|self|links|node_id)$/;
