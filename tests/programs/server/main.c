/* usage: prog PORT NOTES [daemon]
 * An HTTP server on loopback that forks for each connection. It appends its process id, and a line for
 * each connection and request, to the file NOTES. /crash kills it, and /stall is never answered. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int notes;

__attribute__((noinline)) int choose_status(const char *head)
{
	if (strstr(head, "\nIf-None-Match:") || strstr(head, "\nIf-Modified-Since:"))
		return 304;
	return strstr(head, "\nRange:") ? 206 : 200;
}

__attribute__((noinline)) void answer(int client, const char *head)
{
	int status = choose_status(head);

	dprintf(notes, "request %.*s %d%s\n", (int)strcspn(head, "\r"), head, status,
		strstr(head, "gzip") ? " gzip" : "");
	if (strstr(head, " /crash ")) {
		kill(getppid(), SIGKILL);
		_exit(1);
	}
	if (strstr(head, " /stall "))
		pause();
	dprintf(client, "HTTP/1.1 %d Fine\r\nETag: \"1\"\r\nContent-Length: 0\r\n\r\n", status);
}

static void converse(int client)
{
	FILE *input = fdopen(client, "r");
	char head[8192], *end = head;

	while (fgets(end, head + sizeof head - end - 1, input)) {
		if (strcmp(end, "\r\n") != 0) {
			end += strlen(end);
			continue;
		}
		answer(client, head);
		end = head;
	}
}

__attribute__((noinline)) int listen_on(int port)
{
	struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
	if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 16) != 0)
		exit(1);
	return listener;
}

int main(int argc, char **argv)
{
	if (argc > 3 && daemon(1, 0) != 0)
		return 1;
	notes = open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0644);
	dprintf(notes, "process %d\n", getpid());
	signal(SIGCHLD, SIG_IGN);
	for (int listener = listen_on(atoi(argv[1]));;) {
		int client = accept(listener, NULL, NULL);

		if (fork() == 0) {
			close(listener);
			dprintf(notes, "process %d\n", getpid());
			converse(client);
			return 0;
		}
		close(client);
	}
}
