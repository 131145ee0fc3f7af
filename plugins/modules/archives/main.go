// Command archives holds the built-in modules that work on tar and zip files.
package main

func main() {}
