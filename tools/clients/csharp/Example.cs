// A critter walks past a tower:
//
//     mcs -r:System.Runtime.Serialization Example.cs Parapet.cs && mono Example.exe [PORT]
using System;
using System.Threading;
using Parapet;

static class Example
{
    const int LastTick = 4;

    static int Main(string[] arguments)
    {
        int port = arguments.Length > 0 ? int.Parse(arguments[0]) : 7420;
        string token = Environment.GetEnvironmentVariable("PARAPET_TOKEN");
        using (var client = new Client(port: port, token: token))
        {
            client.SetTowers(new[] { new Tower { id = 1, range = 6 } });
            for (int frame = 0; ; frame++)
            {
                if (frame <= LastTick)
                    client.Tick(new[] { new Critter { id = 7, x = 3 * frame - 6, y = 4 } });
                foreach (Reply reply in client.Poll())
                {
                    Show(reply);
                    if (reply.IsError || reply.tick == LastTick)
                        return reply.IsError ? 1 : 0;
                }
                Thread.Sleep(16);
            }
        }
    }

    static void Show(Reply reply)
    {
        if (reply.IsError)
            Console.Error.WriteLine($"{reply.code}: {reply.message}");
        foreach (Assignment shot in reply.assignments)
        {
            Console.WriteLine($"tick {reply.tick}: tower {shot.tower} shoots critter " +
                $"{shot.critter} at {shot.distance}");
        }
    }
}
