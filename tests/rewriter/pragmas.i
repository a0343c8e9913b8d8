# 7 "pragmas.c"
#pragma GCC visibility push(default)
int g(int), total;
void opening(void)
{
#pragma STDC FP_CONTRACT ON
	total++;
}
void unrolled(int n)
{
	while (n--)
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++)
			g(i);
}
void parallel(int n)
{
#pragma omp parallel for collapse(2) default(none)
	for (int i = 0; i < 4; i++)
		for (int j = 0; j < 4; j++)
			g(i);
#pragma omp atomic
	total += g(n);
}
