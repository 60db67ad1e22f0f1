.onLoad <- function(libname, pkgname) {
  if (isNamespaceLoaded("parsnip")) {
    register_engine()
  }
  setHook(packageEvent("parsnip", "onLoad"), register_engine)
}

.onUnload <- function(libpath) {
  event <- packageEvent("parsnip", "onLoad")
  ours <- vapply(getHook(event), identical, NA, register_engine)
  setHook(event, getHook(event)[!ours], "replace")
}
