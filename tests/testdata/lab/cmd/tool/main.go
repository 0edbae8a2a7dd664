// Tool cannot be imported.
package main

func main() {}
