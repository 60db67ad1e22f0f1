# The size and speed of the page that write_html() writes, for 2,000 leaves.
# It needs `npm ci`, and chromium on the PATH.
#
#   Rscript bench/explore.R

source("bench/common.R")
source("tests/browser/helper-drive.R")

rows <- friedman(60000)
train <- rows[1:50000, ]
test <- rows[-(1:50000), ]
fits <- list(
  numbers = cart_regressor(y ~ ., train, max_leaves = 2000),
  classes = cart_classifier(I(y > 16) ~ ., train, max_leaves = 2000)
)

act <- function(id, action) {
  form <- "void ((e) => { %s })(tree.shadowRoot.getElementById('%s'))"
  c("evaluate", sprintf(form, action, id))
}
click <- function(id) act(id, "e.click()")
key <- function(key) {
  form <- "e.dispatchEvent(new KeyboardEvent('keydown', { key: '%s' }))"
  act("picture", sprintf(form, key))
}
enter <- function(id, value) {
  event <- "e.dispatchEvent(new Event('input', { bubbles: true }))"
  act(id, sprintf("e.value = '%s'; %s", value, event))
}
actions <- list(
  `select a node` = key("ArrowDown"),
  `close a branch` = key("Enter"),
  `show the rules` = click("tab-rules"),
  `sort them` = click("sort-2"),
  search = enter("search", "x7"),
  `end the search` = enter("search", ""),
  `show the form` = click("tab-case"),
  `enter a value` = enter("field-1", "0.3"),
  `show the scores` = click("tab-prune"),
  `move the slider` = enter("size", "300"),
  reset = click("reset"),
  snip = key("Delete"),
  restore = key("Delete"),
  `open all` = click("open-all"),
  `select, all open` = key("ArrowDown"),
  `zoom to fit` = click("fit")
)

# Times are the CPU time of the page's thread, up to the frame that follows.
# Each run opens the file in a new browser.
steps <- c("cpu", do.call(c, lapply(actions, list, "cpu")))
names <- paste0(c("open", names(actions)), ", ms")

results <- sapply(fits, function(fit) {
  time <- system.time(path <- page_file(fit, newdata = test, data = train))
  times <- replicate(3, {
    report <- drive(list(visit(path, steps)), "tests/browser/drive.mjs")[[1]]
    diff(c(0, unlist(report$results)))
  })
  c(
    leaves = nrow(tree_rules(fit)),
    `file, kB` = file.size(path) / 1000,
    `write, ms` = 1000 * sum(time[1:2]),
    stats::setNames(apply(times, 1, stats::median), names)
  )
})
print(round(results))
