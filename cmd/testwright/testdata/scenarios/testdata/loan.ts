export const loanTestData = {
  page: "/loans",
  first: { button: "button:has-text('Borrow')", row: { id: 1, title: "Dune" } },
  absent: { id: 2, title: "Dune" },
};
