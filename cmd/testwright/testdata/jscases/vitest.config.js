export default { resolve: { alias: { "@shop": new URL("./src/shop", import.meta.url).pathname } } };
