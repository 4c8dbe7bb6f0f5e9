// Invented people and text, for the tracker of a booking app.

export const TEAM = {
  mira: "Mira Oskeld",
  tobias: "Tobias Wrenholt",
  anjali: "Anjali Verrick",
  kofi: "Kofi Danterre",
  lucia: "Lucia Marbeck",
  hiro: "Hiro Tessaly",
};
export const REPORTERS = { petra: "Petra Lindqvarn", owen: "Owen Castrell" };

export const MILESTONES = [
  { title: "v2.3", due_on: "2026-09-30T12:00:00Z", state: "closed" },
  { title: "v2.4", due_on: "2027-01-29T12:00:00Z", state: "open" },
  { title: "v3.0", due_on: "2027-04-30T12:00:00Z", state: "open" },
];

/** Each with its label. */
export const FEATURES = [
  ["booking calendar", "frontend"],
  ["guest list", "frontend"],
  ["room search", "frontend"],
  ["invoice export", "billing"],
  ["refund form", "billing"],
  ["card checkout", "billing"],
  ["webhook log", "api"],
  ["availability feed", "api"],
  ["rate import", "api"],
  ["check-in screen", "mobile"],
  ["housekeeping board", "mobile"],
  ["occupancy report", "backend"],
  ["audit trail", "backend"],
] as const;

/** A label, a title and an opening paragraph. `%` stands for the feature. */
export const PROBLEMS = [
  [
    "bug",
    "The % shows dates one day early",
    "For properties west of UTC, each date in the % is one day early after 5 pm local time. The stored values are right, so this looks like a conversion on the way out.",
  ],
  [
    "bug",
    "500 error in the % when a name has an apostrophe",
    "Opening the % for a guest whose name has an apostrophe gives a server error.\n\n1. Make a booking for D'Arvel\n2. Open the %\n3. See the error page\n\nThe log says `unterminated quoted string`.",
  ],
  [
    "bug",
    "Duplicate entries in the % after a retry",
    "When the connection drops and the client retries, the % ends up with the same entry twice. We should send an idempotency key and ignore the second request.",
  ],
  [
    "bug",
    "The % loses changes when the session expires",
    "If the session runs out while the % is open, saving sends you to the login page and all edits are gone. I expected to sign in again and find them still there.",
  ],
  [
    "performance",
    "The % times out for large properties",
    "With more than 400 rooms the % takes about 35 seconds, and the proxy gives up at 30. The trace shows one query for each room:\n\n```\nSELECT * FROM rates WHERE room_id = $1  -- 412 calls, 31.8 s\n```",
  ],
  [
    "performance",
    "Memory grows while the % is left open",
    "Front desks keep the % open all day. After six hours it holds 1.4 GB and has to be restarted. A heap snapshot points at listeners that are added on each refresh and never removed.",
  ],
  [
    "security",
    "Former staff can still open the %",
    "Removing someone from a property does not end their sessions, so the % stays readable for up to 14 days. Permissions should be checked on each request, not only at sign-in.",
  ],
  [
    "enhancement",
    "Add saved filters to the %",
    "Managers set the same four filters in the % each morning. They would like to save a set under a name, and share it with the others at their property.",
  ],
  [
    "enhancement",
    "Support several currencies in the %",
    "Groups with properties in more than one country see all amounts in the % in the account's currency. Show the original amount too, with the rate and the day on which it was taken.",
  ],
  [
    "enhancement",
    "Translate the % into Portuguese",
    "Two new customers start next quarter and need the % in Portuguese. About 60 strings are still written in the code, and must move to the catalogue first.",
  ],
  [
    "documentation",
    "Document the permissions of the %",
    "The help centre does not say which roles may use the %. Support answers this by hand a few times a week. A table of roles and actions would be enough.",
  ],
  [
    "question",
    "Should the % include cancelled bookings?",
    "The % includes cancelled bookings and the dashboard does not, so their totals differ. Which is intended? If both are, we should say so next to the number.",
  ],
] as const;

export const DETAILS = [
  "Three customers have written to support about this since the last release.",
  "Seen in production and on staging, in both Firefox and Safari.",
  "It came up in the quarterly call with Larkspur Inns, who count it as a condition for renewing.",
  "There is a workaround through the admin console, but only our own staff can use it.",
  "I have not checked whether the older self-hosted builds are affected in the same way.",
  "**Done when**\n- [ ] the change is behind a flag\n- [ ] there is a test for it\n- [ ] support has been told",
  "This touches the code that we meant to replace in the spring, so a small change is better than a clean one.",
  "Pinewater Lodge offered to try a preview build, and their manager can give us sample data.",
];

export const COMMENTS = [
  "I see the same on staging with a fresh account, so it does not depend on old data.",
  "Could you add the property id and roughly when it happened? I would like to find it in the logs.",
  "Another customer asked about this today. I told them that we are looking at it, with no date.",
  "I had a first look. It is more work than it seems, because the mobile app shares this code and ships on its own schedule.",
  "My estimate is three days, including the migration and tests.",
  "We are blocked until the vendor answers our ticket. I will chase them on Monday.",
  "There is a draft branch for this. It works, but I am not happy with the error handling yet. Reviews are welcome.",
  "We discussed this in planning and agreed to keep the scope small. Anything further gets its own issue.",
  "Do we need a note in the changelog? Some customers have built scripts around the present behaviour.",
  "The numbers from last week: 37 properties ran into this at least once, and 5 of them daily.",
  "I would rather not add a setting for this. Each one doubles what we have to test.",
  "For now, signing out and in again gets people going. I have added that to the support notes.",
];

export const CLOSINGS = [
  "This is deployed, and the customer has confirmed it. Closing.",
  "Merged. It goes out with the next release.",
  "Closing, as the redesign has made this obsolete.",
];
