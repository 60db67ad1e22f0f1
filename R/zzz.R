# What to do when each framework is loaded, before or after this package.
framework_hooks <- list(parsnip = register_engine, mlr3 = register_learners)

.onLoad <- function(libname, pkgname) {
  for (package in names(framework_hooks)) {
    if (isNamespaceLoaded(package)) {
      framework_hooks[[package]]()
    }
    setHook(packageEvent(package, "onLoad"), framework_hooks[[package]])
  }
}

.onUnload <- function(libpath) {
  core_close_device()
  for (package in names(framework_hooks)) {
    event <- packageEvent(package, "onLoad")
    ours <- vapply(getHook(event), identical, NA, framework_hooks[[package]])
    setHook(event, getHook(event)[!ours], "replace")
  }
  if (isNamespaceLoaded("mlr3")) {
    learners <- mlr3::mlr_learners
    learners$remove(learners$keys("^(regr|classif)[.]cartreg$"))
  }
}
