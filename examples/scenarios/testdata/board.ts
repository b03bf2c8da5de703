export const boardTestData = {
  member: { username: "member", password: "correct-horse-battery-staple" },
  notes: "Check the annual plan",
};
