// Drives the C# client for contract.py: Puppet.exe PORT TOKEN TIMEOUT_S
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using Parapet;

static class Puppet
{
    const string Room = "r\"ö\n";
    static readonly Critter[] Critters =
    {
        new Critter { id = 8, x = 9, y = 9 },
        new Critter { id = 7, x = 3, y = 4 },
    };
    static readonly List<Reply> Replies = new List<Reply>();

    static void Main(string[] arguments)
    {
        // A player whose machine writes 1,5.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = culture;
        var client = new Client(port: int.Parse(arguments[0]), token: arguments[1])
        {
            Timeout = TimeSpan.FromSeconds(int.Parse(arguments[2])),
            RetryDelay = TimeSpan.FromSeconds(0.05),
        };
        for (string line; (line = Console.ReadLine()) != null;)
            Console.WriteLine(Obey(client, line.Split(' ')));
    }

    static object Obey(Client client, string[] words)
    {
        switch (words[0])
        {
            case "tick":
                while (!client.Tick(Critters, Room))
                    Thread.Sleep(10);
                return NextReply(client);
            case "burst":
                return Enumerable.Range(0, int.Parse(words[1])).Count(_ => client.Tick(Critters, Room));
            case "reply":
                return NextReply(client);
            case "leave":
                client.Leave(Room);
                return "ok";
            default:
                float x = float.Parse(words[1], CultureInfo.InvariantCulture);
                var tower = new Tower { id = 1, x = x, policy = words[2], @lock = true };
                client.SetTowers(new[] { tower }, Room);
                return "ok";
        }
    }

    static string NextReply(Client client)
    {
        for (; Replies.Count == 0; Thread.Sleep(1))
            Replies.AddRange(client.Poll());
        Reply reply = Replies[0];
        Replies.RemoveAt(0);
        if (reply.IsError)
            return $"{reply.code}: {reply.message}";
        if (reply.room != Room)
            return "another room: " + reply.room;
        Assignment shot = reply.assignments.Single();
        string hold = shot.locked ? "locked" : "free";
        return FormattableString.Invariant($"{reply.tick} {shot.critter} {shot.distance} {hold}");
    }
}
