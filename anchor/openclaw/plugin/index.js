export default { id: "anchor", name: "Anchor", register() {} };
