/* What the names in liblcadvise-io.ld stand for. It is never called. */
void lca_in_liblcadvise(void)
{
}
