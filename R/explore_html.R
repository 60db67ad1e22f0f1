# The text of the explorer: its JSON, its script and its HTML.

# A vector becomes an array unless it is unboxed, and a matrix an array of its
# columns. With no "<" in it, the text cannot end the element that holds it.
explorer_json <- function(page) {
  text <- jsonlite::toJSON(
    json_parts(page),
    null = "null",
    na = "null",
    json_verbatim = TRUE
  )
  structure(gsub("<", "\\u003c", text, fixed = TRUE), class = "json")
}

json_parts <- function(x) {
  if (is.list(x)) {
    return(lapply(x, json_parts))
  }
  if (is.matrix(x)) {
    return(lapply(seq_len(ncol(x)), function(k) json_parts(x[, k])))
  }
  if (!is.numeric(x)) {
    return(x)
  }
  # JavaScript reads a number that is too large as infinite.
  text <- if (is.integer(x)) x else sub("Inf", "1e999", format_portable(x))
  text <- paste(replace(text, is.na(x), "null"), collapse = ",")
  form <- if (inherits(x, "scalar")) "%s" else "[%s]"
  structure(sprintf(form, text), class = "json")
}

# The modules as one script, since a browser loads no module from a local file.
# They share one block, so no two may define the same name.
explorer_script <- function() {
  folder <- system.file("htmlwidgets", "explorer", package = "cartreg")
  read <- function(pattern) {
    files <- list.files(folder, pattern, full.names = TRUE)
    paste(unlist(lapply(files, readLines)), collapse = "\n")
  }
  code <- gsub("(?m)^import [^;]*;|^export ", "", read("[.]js$"), perl = TRUE)
  style <- jsonlite::toJSON(read("[.]css$"), auto_unbox = TRUE)
  paste0(
    "<script>\n\"use strict\";\n{\n", code, "\n",
    "window.cartregExplorer = (host, page) => mount(host, page, ", style,
    ");\n}\n</script>"
  )
}

explorer_document <- function(json) {
  paste(
    r"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>Tree</title>
<link rel="icon" href="data:,">
<style>body { margin: 0 } #tree { height: 100vh }</style>)",
    explorer_script(),
    r"(</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="tree"></div>
<script type="application/json" id="page">)",
    json,
    r"(</script>
<script>
const page = JSON.parse(document.getElementById("page").textContent);
document.title = page.title;
cartregExplorer(document.getElementById("tree"), page);
</script>
</body>
</html>)",
    sep = "\n"
  )
}
