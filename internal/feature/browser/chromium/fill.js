// Replaces the element's text, or picks its option with that text.
function (text) {
  const changed = () => {
    for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, {bubbles: true}))
    return {}
  }
  if (!this.isConnected) throw new Error("gone")
  if (this.matches(":disabled") || this.readOnly) return {refusal: "The field is disabled or read-only."}
  const field = this.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=file], [type=submit], [type=button], [type=reset], [type=image])")
  if (!field && !this.isContentEditable) return {refusal: "That is not a field or a list. Use browser_click."}
  this.focus()
  if (this.localName == "select") {
    const options = [...this.options].filter(o => !o.matches(":disabled")), want = text.trim().toLowerCase()
    const option = options.find(o => o.label.trim().toLowerCase() == want) ?? options.find(o => o.value == text)
    if (!option) return {refusal: "The list has no such option. Give its text as the snapshot shows it."}
    option.selected = true
    return changed()
  }
  if (["date", "time", "datetime-local", "month", "week", "color", "range"].includes(this.type)) {
    const before = this.value
    this.value = text
    if (this.value.toLowerCase() == text.toLowerCase()) return changed()
    this.value = before
    return {refusal: "The field does not take that value. Write a date as 2030-12-31, a time as 18:30, and a colour as #ff8800."}
  }
  if (this.type == "number" && isNaN(text)) return {refusal: "The field takes a number, written like 1234.5."}
  if (field) this.select()
  else getSelection().selectAllChildren(this)
  if (!this.matches(":focus-within")) return {refusal: "The text was not typed: the page moved the focus away from the field."}
  document.execCommand(text ? "insertText" : "delete", false, text)
  return {}
}
