// Brings the element into view, and returns a point at which the mouse hits it.
// In a frame, or where the mouse cannot hit it, it is clicked here.
function () {
  if (!this.isConnected) throw new Error("gone")
  if (this.matches(":disabled")) return {refusal: "Nothing was done: the element is disabled."}
  if (this.matches("input[type=file]")) return {refusal: "The browser cannot upload files."}
  if (this.matches("select, option")) return {refusal: "Choose from a list with browser_type, giving the list's ref and the option's text."}
  this.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"})
  for (let tries = 0; window == top && tries < 2; tries++) {
    for (const box of this.getClientRects()) {
      const x = box.x + box.width / 2, y = box.y + box.height / 2
      if (this.contains(this.getRootNode().elementFromPoint(x, y))) return {x, y}
    }
    this.scrollIntoView({block: "center", inline: "center", behavior: "instant"})
  }
  this.focus()
  this.click()
  return {clicked: true}
}
