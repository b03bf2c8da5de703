module.exports = {
  status: ".status",
};
