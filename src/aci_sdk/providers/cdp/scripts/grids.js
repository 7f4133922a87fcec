// Tables and grids in the outline.

const holdsRows = (box) => box.mayBeNode && (TABLES.has(box.role) || box.tag === "canvas");

function visitTable(walk, box, out, outer, inner) {
  walk.visitAsNode(box, out, outer, inner);
}
