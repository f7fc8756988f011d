# For examples that bring their own code.
class demo::code {
}
